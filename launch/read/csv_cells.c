#include "csv_cells.h"

const char *csv_after_quotes(const char *at, const char *end) {
    for (const char *close; at < end && *at == '"'; at = close + 1)
        if (!(close = memchr(at + 1, '"', (size_t)(end - at - 1))))
            break;
    return at;
}

static bool has_unquoted(span line, const char *wanted, size_t length) {
    for (const char *at = line.begin; (at = csv_after_quotes(at, line.end)) + length <= line.end; at++)
        if (memcmp(at, wanted, length) == 0)
            return true;
    return false;
}

char csv_separator(span line) {
    bool tabs_align = has_unquoted(line, ",\t", 2) || has_unquoted(trimmed(line, BLANKS), "\t\t", 2);
    const char *choice = SEPARATORS;
    while (*choice != BLANKS && (!has_unquoted(line, choice, 1) || (*choice == '\t' && tabs_align)))
        choice++;
    return *choice;
}

span csv_take_cell(span *line, char separator) {
    const char *begin = line->begin;
    while (begin < line->end && (*begin == ' ' || (*begin == '\t' && separator != '\t')))
        begin++;
    const char *end = csv_after_quotes(begin, line->end);
    while (end < line->end && *end != separator && (*end != '\t' || separator != BLANKS))
        end++;
    line->begin = end < line->end ? end + 1 : NULL;
    span cell = trimmed((span){begin, end}, separator);
    bool is_quoted =
        span_length(cell) >= 2 && (*cell.begin == '"' || *cell.begin == '\'') && cell.end[-1] == *cell.begin;
    return is_quoted ? trimmed((span){cell.begin + 1, cell.end - 1}, separator) : cell;
}

size_t csv_count_cells(span line, char separator) {
    size_t cells = 0;
    for (; line.begin; cells++)
        csv_take_cell(&line, separator);
    return cells;
}

bool csv_is_comment(span line) {
    if (span_length(line) < 2)
        return span_length(line) == 1 && *line.begin == '#';
    return memcmp(line.begin, "# ", 2) == 0 || memcmp(line.begin, "//", 2) == 0;
}

bool csv_is_row(span line) {
    if (span_length(line) > 0 && *line.begin >= '0' && *line.begin <= '9')
        return true;
    for (const char *at = line.begin; at < line.end; at++)
        if (!is_among(*at, SEPARATORS "\""))
            return !csv_is_comment(line);
    return span_length(line) > 0 && *line.begin == '"' && csv_count_cells(line, csv_separator(line)) == 1;
}
