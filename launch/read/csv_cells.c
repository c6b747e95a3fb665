#include "csv_cells.h"

#include <string.h>
#include <strings.h>

static bool is_among(char letter, const char *letters) { return letter && strchr(letters, letter); }

/* Past the quotes that open at `at`, if they close. Doubled quotes inside close and open again. */
static const char *after_quotes(const char *at, const char *end) {
    for (const char *close; at < end && *at == '"'; at = close + 1)
        if (!(close = memchr(at + 1, '"', (size_t)(end - at - 1))))
            break;
    return at;
}

static bool has_unquoted(span line, const char *wanted) {
    size_t length = strlen(wanted);
    for (const char *at = line.begin; (at = after_quotes(at, line.end)) + length <= line.end; at++)
        if (memcmp(at, wanted, length) == 0)
            return true;
    return false;
}

char csv_separator(span line) {
    if (has_unquoted(line, ";"))
        return ';';
    if (has_unquoted(line, ","))
        return ',';
    return has_unquoted(line, "\t") && !has_unquoted(line, "\t\t") ? '\t' : BLANKS;
}

static bool separates(char letter, char separator) {
    return letter == separator || (separator == BLANKS && letter == '\t');
}

span csv_take_cell(span *line, char separator) {
    const char *begin = line->begin;
    while (begin < line->end && (*begin == ' ' || (*begin == '\t' && separator != '\t')))
        begin++;
    const char *end = after_quotes(begin, line->end);
    while (end < line->end && !separates(*end, separator))
        end++;
    line->begin = end < line->end ? end + 1 : NULL;
    span cell = trimmed((span){begin, end});
    bool is_quoted =
        span_length(cell) >= 2 && (*cell.begin == '"' || *cell.begin == '\'') && cell.end[-1] == *cell.begin;
    return is_quoted ? trimmed((span){cell.begin + 1, cell.end - 1}) : cell;
}

size_t csv_count_cells(span line, char separator) {
    size_t cells = 0;
    for (; line.begin; cells++)
        csv_take_cell(&line, separator);
    return cells;
}

span csv_without_padding(span line) {
    for (;; line.end--) {
        bool ends_in_empty_quotes = span_length(line) >= 2 && memcmp(line.end - 2, "\"\"", 2) == 0;
        if (ends_in_empty_quotes)
            line.end--;
        else if (line.begin == line.end || !is_among(line.end[-1], ",; \t"))
            return line;
    }
}

bool csv_is_missing_value(span cell) {
    static const char *const words[] = {"NA",   "N/A",   "<NA>",    "NaN",     "inf",   "null",   "None",
                                        "#N/A", "#NUM!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NULL!"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (span_length(cell) == strlen(words[i]) &&
            strncasecmp(cell.begin, words[i], span_length(cell)) == 0)
            return true;
    return false;
}

static bool is_comment(span line) {
    if (*line.begin == '#')
        return !csv_is_missing_value(csv_take_cell(&line, csv_separator(line)));
    return span_length(line) >= 2 && memcmp(line.begin, "//", 2) == 0;
}

/* Quotes alone are how the only cell of a row is left empty, so that is no blank row. */
static bool is_blank_row(span line) {
    return span_length(csv_without_padding(line)) == 0 && csv_count_cells(line, csv_separator(line)) > 1;
}

cubesum_status csv_take_line(line_reader *lines, span *line, cubesum_error *error) {
    for (;;) {
        CUBESUM_TRY(lines_take(lines, line, error));
        if (!line->begin || (*line->begin >= '0' && *line->begin <= '9'))
            return CUBESUM_OK;
        if (!is_comment(*line) && !is_blank_row(*line))
            return CUBESUM_OK;
    }
}
