/* One table of commands and one of options give the parser, its messages and each command's help. */
#include "options.h"

#include "comm/comm.h"
#include "launch/base/choices.h"
#include "launch/base/memory.h"

#include <getopt.h>

#define STATEMENT "  STATEMENT  a JSON file that names tables, and makes claims about them\n"
#define PROOF "  PROOF      the file of a proof\n"
#define VK_AND_CASE                                                                                          \
    "  VK         OpenVM's verifying key, as serde_json writes it\n"                                         \
    "  CASE       a JSON file that names the AIRs' traces, with their publics and the sponge\n"
#define GROUP "openvm"
#define WORKLOAD "  WORKLOAD   product-ext, product-mixed, product-base, r1cs"

static const struct {
    const char *name, *usage;
    size_t operand_count;
    const char *summary, *operands;
} commands[COMMANDS] = {
    [HELP] = {.name = "help"},
    [VERSION] = {.name = "version", .usage = ""},
    [PROVE] = {"prove", " STATEMENT... -o PROOF|FOLDER", 1, "Prove every claim of each statement.",
               STATEMENT "  FOLDER     gets a proof for each of several statements, named after its path;\n"
                         "             a second run keeps those whose inputs have not changed\n"},
    [CHECK] = {"check", " STATEMENT", 1, "Find a false claim, without proving.", STATEMENT},
    [KEYGEN] = {"keygen", " STATEMENT -o KEY", 1, "Make a statement's verifying key.", STATEMENT},
    [VERIFY] = {"verify", " (--key KEY | STATEMENT) PROOF", 2, "Check a proof, without its witness.",
                STATEMENT PROOF},
    [ROUNDS] = {"rounds", " STATEMENT --challenges FILE", 1, "Replay the sums with given challenges.",
                STATEMENT},
    [INSPECT] = {"inspect", " PROOF | KEY", 1, "Show what a proof or a key holds.",
                 PROOF "  KEY        the file of a key\n"},
    [COMPILE] = {"compile", " STATEMENT", 1, "Compile GPU code ahead of the first proof.", STATEMENT},
    [BENCH] = {"bench", " STATEMENT | WORKLOAD --vars N", 1, "Time proving, from tables in memory.",
               STATEMENT WORKLOAD ", logup, ntt or reduce\n"},
    [PLAN] = {"plan", " STATEMENT | WORKLOAD --vars N", 1, "Predict memory, collectives and time.",
              STATEMENT WORKLOAD " or logup\n"},
    [DOCTOR] = {"doctor", "", 0, "Check the machine or cluster.", NULL},
    [OPENVM_PROVE] = {GROUP " prove", " VK CASE", 2, "Print the messages of OpenVM's constraint phase.",
                      VK_AND_CASE},
    [OPENVM_IMPORT] = {GROUP " import", " VK CASE -o STATEMENT", 2, "Write OpenVM's AIRs as a statement.",
                       VK_AND_CASE},
    [OPENVM_BENCH] = {GROUP " bench", " VK CASE", 2, "Time that phase, from traces in memory.", VK_AND_CASE},
};

/* Sets of commands. Every command accepts the options of JOBS, so that a script can pass them to any. */
enum {
    ALL = ~0,
    JOBS = ~(1 << HELP | 1 << VERSION | 1 << INSPECT),
    TRIALS = 1 << BENCH | 1 << PLAN,
    WRITERS = 1 << PROVE | 1 << KEYGEN | 1 << OPENVM_IMPORT
};

typedef enum value_kind {
    TEXT,
    CHOICE,
    COUNT,
    SECONDS,
    LATENCY,
    BANDWIDTH,
    SIZE,
    RANGE,
    HEIGHT,
    FLAG,
    COMMAND
} value_kind;

typedef struct option_row {
    const char *name, *value; /* as the help shows it; NULL for a flag */
    int commands;
    const char *help;
    value_kind kind;
    size_t offset; /* in `options` */
    const char *const *choices;
    uint64_t least, most; /* of a count */
    char letter;          /* of the short form */
} option_row;

#define INTO(member, value_kind) .kind = (value_kind), .offset = offsetof(options, member)
#define MOST_ROWS ((uint64_t)1 << CUBESUM_MAX_VARIABLES)

static const option_row rows[] = {
    {"--output", "FILE", WRITERS, "where to write the proofs, the key or the statement", INTO(output, TEXT),
     .letter = 'o'},
    {"--key", "KEY", 1 << PROVE | 1 << VERIFY, "the statement's verifying key, from keygen", INTO(key, TEXT)},
    {"--publics", "FILE", 1 << VERIFY, "a JSON object with the value of each public of the key",
     INTO(publics, TEXT)},
    {"--challenges", "FILE", 1 << ROUNDS, "a JSON array with a value for each round", INTO(challenges, TEXT)},
    {"--min-bits", "N", 1 << PROVE | 1 << VERIFY, "the least soundness to accept (default: 100)",
     INTO(min_bits, COUNT), .most = 128},
    {"--vars", "N", TRIALS, "a workload has 2^N rows; bench also sweeps FIRST..LAST[:STEP]",
     INTO(vars, RANGE)},
    {"--field", "FIELD", TRIALS, "a workload's: koalabear (default), babybear or goldilocks",
     INTO(field, TEXT)},
    {"--order", "low|high", TRIALS, "in place of the statement's order", INTO(order, TEXT)},
    {"--skip", "S", TRIALS, "in place of the statement's skip", INTO(skip, COUNT), .most = CUBESUM_MAX_SKIP},
    {"--rows", "H|TABLE=N", TRIALS, "repeat all tables' rows up to H; or plan a witness of N rows",
     .kind = HEIGHT},
    {"--period", "K", TRIALS, "repeat only the first K rows", INTO(period, COUNT), .least = 1,
     .most = MOST_ROWS},
    {"--from", "source|host|pinned", 1 << BENCH, "where tables that do not fit are streamed from",
     INTO(origin, CHOICE), .choices = CHOICES("source", "host", "pinned")},
    {"--ranks", "N", 1 << PLAN, "the ranks to plan for (default: the launcher's)", INTO(ranks, COUNT),
     .least = 1, .most = MAX_RANKS},
    {"--replay-ranks", "R", 1 << BENCH, "time R ranks one after the other, from a recording",
     INTO(replayed_ranks, COUNT), .least = 1, .most = MAX_REPLAYED_RANKS},
    {"--latency", "US", TRIALS, "of a collective, in microseconds (default: 20)",
     INTO(network.latency_us, LATENCY)},
    {"--bandwidth", "GB/S", TRIALS, "of a rank's link (default: 100)",
     INTO(network.gigabytes_per_second, BANDWIDTH)},
    {"--backend", "auto|cuda|cpu", JOBS, "auto takes the GPU if there is one", INTO(backend, CHOICE),
     .choices = CHOICES("auto", "cpu", "cuda")},
    {"--comm", "auto|nccl|mpi|none", JOBS, "what joins the ranks' sums; none runs alone in any job",
     INTO(comm, CHOICE), .choices = CHOICES("auto", "mpi", "nccl", "none")},
    {"--threads", "N", JOBS, "host threads of a rank (default: its share of the cores)", INTO(threads, COUNT),
     .least = 1, .most = 1024},
    {"--timeout", "SECONDS", JOBS, "how long a peer may show no sign of life (default: 300)",
     INTO(timeout_seconds, SECONDS)},
    {"--memory-limit", "SIZE", JOBS, "a rank's memory, as 512M or 40G; larger tables are streamed",
     INTO(memory_limit, SIZE)},
    {"--json", NULL, ALL, "print the results as JSON", INTO(json, FLAG)},
    {"--help", NULL, ALL, "print this help", .kind = COMMAND, .letter = 'h'},
    {"--version", NULL, 1 << HELP, "print the version", .kind = COMMAND},
};

/* getopt_long returns OPERAND, an option's letter, or FIRST_ROW plus its row. */
enum { ROWS = sizeof rows / sizeof *rows, OPERAND = 1, FIRST_ROW = 256 };

enum { COMMAND_BYTES = 201 };

/* COMMANDS if there is none of that name. */
static command_id find_command(const char *name, suggestion *near) {
    command_id id = 0;
    *near = (suggestion){.typed = name};
    for (; id < COMMANDS && strcmp(name, commands[id].name) != 0; id++)
        spelling_consider(near, commands[id].name);
    return id;
}

/* The commands for OpenVM have two words. Gives how many the name takes. */
static size_t spell_command(char *name, size_t size, const char *const *words) {
    bool has_two = words[0] && words[1] && strcmp(words[0], GROUP) == 0;
    snprintf(name, size, "%s%s", has_two ? GROUP " " : "", words[0] ? words[has_two] : "");
    return 1 + has_two;
}

void options_print_help(const char *const *topic) {
    char name[COMMAND_BYTES];
    spell_command(name, sizeof name, topic);
    command_id id = find_command(name, &(suggestion){0});
    if (id < PROVE || id == COMMANDS) {
        id = HELP;
        puts("cubesum proves sums, constraints and lookups over tables, on GPUs or CPUs.\n"
             "It runs alone, or with one rank a GPU under mpirun or srun.\n\nUsage:");
        for (command_id each = PROVE; each < COMMANDS; each++)
            printf("  cubesum %s%-*s  %s\n", commands[each].name, 36 - (int)strlen(commands[each].name),
                   commands[each].usage, commands[each].summary);
        puts("\n\"cubesum COMMAND --help\" gives a command's operands and options.");
    } else {
        printf("Usage: cubesum %s%s [OPTION]...\n%s\n", commands[id].name, commands[id].usage,
               commands[id].summary);
        if (commands[id].operands)
            printf("\nOperands:\n%s", commands[id].operands);
    }
    puts("\nOptions:");
    for (const option_row *row = rows; row < rows + ROWS; row++) {
        char form[64];
        snprintf(form, sizeof form, "%s %s", row->name, row->value ? row->value : "");
        if (row->commands >> id & 1)
            printf("  %s%-26s %s\n", row->letter ? (char[]){'-', row->letter, ',', ' ', '\0'} : "    ", form,
                   row->help);
    }
    puts("\nExit status: 0 done, 1 false claim or rejected proof, 2 bad usage or input, 3 the machine "
         "failed.");
}

static cubesum_status set_height(options *parsed, const char *text, cubesum_error *error) {
    const char *sign = strrchr(text, '=');
    if (!sign)
        return option_parse_count(&parsed->rows, text, 1, MOST_ROWS, error);
    uint64_t height;
    CUBESUM_TRY(option_parse_count(&height, sign + 1, 1, MOST_ROWS, error));
    json_object_setn_new_nocheck(parsed->heights, text, (size_t)(sign - text),
                                 json_integer((json_int_t)height));
    return CUBESUM_OK;
}

static cubesum_status set_value(options *parsed, const option_row *row, const char *text,
                                cubesum_error *error) {
    void *member = (char *)parsed + row->offset;
    switch (row->kind) {
    case CHOICE:
        return choices_parse(member, text, row->choices, error);
    case COUNT:
        return option_parse_count(member, text, row->least, row->most, error);
    case SECONDS:
        return option_parse_seconds(member, text, error);
    case LATENCY:
        return option_parse_measure(member, text, "us", 0, error);
    case BANDWIDTH:
        return option_parse_measure(member, text, "GB/s", 1e-6, error);
    case SIZE:
        return option_parse_size(member, text, error);
    case RANGE:
        return option_parse_range(member, text, error);
    case HEIGHT:
        return set_height(parsed, text, error);
    case FLAG:
        *(bool *)member = true;
        return CUBESUM_OK;
    default:
        *(const char **)member = text;
        return CUBESUM_OK;
    }
}

/* The row of what getopt_long found in `text`. It also takes abbreviations, which a new option would break,
 * and reads -order as -o rder. So only the exact spellings count. */
static cubesum_status find_row(const option_row **found, int code, const char *text, cubesum_error *error) {
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(text, "="), text);
    suggestion near = {.typed = name};
    for (const option_row *row = rows; row < rows + ROWS; row++) {
        *found = row;
        if (code == FIRST_ROW + row - rows ? strcmp(name, row->name) == 0 : code == row->letter && !text[2])
            return CUBESUM_OK;
        spelling_consider(&near, row->name);
    }
    return BAD_INPUT(error, "unknown option %.200s; see cubesum COMMAND --help%s", text, near.text);
}

typedef struct line {
    const char **words;
    size_t word_count;
    bool is_given[ROWS];
} line;

static void add_word(line *seen, const char *word) { seen->words[seen->word_count++] = word; }

static cubesum_status refuse_for_command(const option_row *row, cubesum_error *error) {
    char owners[128] = "";
    for (unsigned left = (unsigned)row->commands; left; left &= left - 1) {
        size_t length = strlen(owners);
        snprintf(owners + length, sizeof owners - length, "%s%s",
                 !length             ? ""
                 : left & (left - 1) ? ", "
                                     : " and ",
                 commands[__builtin_ctz(left)].name);
    }
    return BAD_INPUT(error, "%s is an option of %s only", row->name, owners);
}

static cubesum_status read_command(options *parsed, const line *seen, cubesum_error *error) {
    if (seen->word_count == 0)
        return BAD_INPUT(
            error,
            "a command is needed: prove, check, keygen, verify, rounds, inspect, compile, bench, plan, "
            "doctor or openvm; see cubesum --help");
    char name[COMMAND_BYTES];
    size_t words = spell_command(name, sizeof name, seen->words);
    if (strcmp(name, GROUP) == 0)
        return BAD_INPUT(error, "usage: cubesum " GROUP " prove|import|bench VK CASE");
    suggestion near;
    command_id id = find_command(name, &near);
    if (id == COMMANDS)
        return BAD_INPUT(error, "this version has no command \"%s\"; see cubesum --help%s", name, near.text);
    parsed->command = id;
    parsed->operands = parsed->words + words;
    parsed->operand_count = seen->word_count - words;
    return CUBESUM_OK;
}

static cubesum_status check_line(options *parsed, const line *seen, cubesum_error *error) {
    CUBESUM_TRY(read_command(parsed, seen, error));
    command_id id = parsed->command;
    if (id == HELP)
        return CUBESUM_OK;
    for (size_t i = 0; i < ROWS; i++)
        if (seen->is_given[i] && rows[i].commands != JOBS && !(rows[i].commands >> id & 1))
            return refuse_for_command(&rows[i], error);
    for (size_t i = 0; id == BENCH && !parsed->replayed_ranks && i < ROWS; i++)
        if (seen->is_given[i] && (rows[i].kind == LATENCY || rows[i].kind == BANDWIDTH))
            return BAD_INPUT(error, "%s goes with --replay-ranks; other runs have their real network",
                             rows[i].name);
    size_t wanted = commands[id].operand_count - options_have_key_alone(parsed);
    if (parsed->operand_count < wanted || (parsed->operand_count > wanted && id != PROVE) ||
        (WRITERS >> id & 1 && !parsed->output) || (id == ROUNDS && !parsed->challenges))
        return BAD_INPUT(error, "usage: cubesum %s%s", commands[id].name, commands[id].usage);
    const char *ending = parsed->output ? strrchr(parsed->output, '.') : NULL;
    if (options_have_many_proofs(parsed) && ending && strcmp(ending, ".proof") == 0)
        return BAD_INPUT(error,
                         "usage: several statements need -o FOLDER, and %.200s looks like one proof; if it "
                         "is a folder, end it with /",
                         parsed->output);
    if (parsed->publics && !options_have_key_alone(parsed))
        return BAD_INPUT(error,
                         "--publics goes with verify --key KEY PROOF; a statement has its own publics");
    if (json_object_size(parsed->heights) > 0 && (id != PLAN || parsed->rows))
        return BAD_INPUT(error, "--rows TABLE=N is for plan only, and cannot go with --rows H");
    if (parsed->replayed_ranks && parsed->vars.is_sweep)
        return BAD_INPUT(error, "--vars: a replay is for one size");
    if (parsed->backend == CUBESUM_BACKEND_CPU && parsed->comm == CUBESUM_TRANSPORT_NCCL)
        return BAD_INPUT(error, "--comm nccl needs GPUs, and so cannot go with --backend cpu");
    return CUBESUM_OK;
}

/* With "-:", the arguments stay in their order, a missing value gives ':', and nothing is printed. */
static int next_code(int argument_count, char **arguments, const struct option *long_options) {
    return getopt_long(argument_count, arguments, "-:o:h", long_options, NULL);
}

static cubesum_status read_line(options *parsed, int argument_count, char **arguments,
                                const struct option *long_options, cubesum_error *error) {
    line seen = {.words = parsed->words};
    for (int at = optind, code; (code = next_code(argument_count, arguments, long_options)) != -1;
         at = optind) {
        if (code == OPERAND) {
            add_word(&seen, optarg);
            continue;
        }
        const option_row *row;
        CUBESUM_TRY(find_row(&row, code == ':' ? optopt : code, arguments[at], error));
        if (row->kind == COMMAND) {
            parsed->command = find_command(row->name + 2, &(suggestion){0});
            parsed->operands = seen.word_count > 0 ? seen.words : (const char **)arguments + optind;
            return CUBESUM_OK;
        }
        if (row->value && (code == ':' || !*optarg))
            return BAD_INPUT(error, "%s needs a value", row->name);
        seen.is_given[row - rows] = true;
        CUBESUM_TRY(at_place(AT_FILE(row->name), set_value(parsed, row, optarg, error), error));
    }
    while (optind < argument_count) /* after "--" */
        add_word(&seen, arguments[optind++]);
    return check_line(parsed, &seen, error);
}

cubesum_status options_parse(options *parsed, int argument_count, char **arguments, cubesum_error *error) {
    *parsed = (options){
        .heights = json_object(), .min_bits = NOT_GIVEN, .skip = NOT_GIVEN, .network = DEFAULT_NETWORK};
    parsed->words = MEMORY_ARRAY(const char *, (size_t)argument_count + 2);
    parsed->operands = parsed->words + 1;
    struct option long_options[ROWS + 1] = {0};
    for (int i = 0; i < ROWS; i++)
        long_options[i] = (struct option){rows[i].name + 2, rows[i].value ? required_argument : no_argument,
                                          NULL, FIRST_ROW + i};
    cubesum_status status = read_line(parsed, argument_count, arguments, long_options, error);
    /* The rest of a bad line may still say how to report that. */
    for (int at = optind; status != CUBESUM_OK && at < argument_count &&
                          next_code(argument_count, arguments, long_options) != -1;
         at = optind)
        parsed->json |= strcmp(arguments[at], "--json") == 0;
    return status;
}

void options_close(options *parsed) {
    json_decref(parsed->heights);
    free(parsed->words);
}
