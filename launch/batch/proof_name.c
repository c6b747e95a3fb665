#include "proof_name.h"

#include "launch/base/memory.h"

#include <string.h>

/* Appends each part of `path` with a slash in front. Gives the new end. */
static char *follow(char *start, char *end, const char *path) {
    for (size_t length; *(path += strspn(path, "/")); path += length) {
        length = strcspn(path, "/");
        if (length == 2 && strncmp(path, "..", 2) == 0)
            end = end > start ? memrchr(start, '/', (size_t)(end - start)) : start;
        else if (length > 1 || *path != '.')
            end = mempcpy(stpcpy(end, "/"), path, length);
    }
    return end;
}

char *proof_name_of(const char *statement, const char *working_folder) {
    static const char dropped[] = ".json", added[] = ".proof";
    char *name = MEMORY_ARRAY(char, strlen(working_folder) + strlen(statement) + 2 + sizeof added);
    char *end = follow(name, *statement == '/' ? name : follow(name, name, working_folder), statement);
    size_t known = strlen(working_folder), length = (size_t)(end - name), ending = strlen(dropped);
    bool is_within = length > known && strncmp(name, working_folder, known) == 0 && name[known] == '/';
    if (length > ending && memcmp(end - ending, dropped, ending) == 0)
        end -= ending;
    memcpy(end, added, sizeof added);
    const char *kept = name + (is_within ? known : 0);
    kept += *kept == '/';
    return memmove(name, kept, strlen(kept) + 1);
}
