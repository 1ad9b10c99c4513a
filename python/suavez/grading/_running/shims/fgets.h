/* Makes fgets drop the line's end. */
#include "probe.h"

static char *suavez_fgets(char *line, int size, FILE *stream) {
    if (!fgets(line, size, stream)) return NULL;
    line[__builtin_strcspn(line, "\n")] = '\0';
    return line;
}
#define fgets suavez_fgets
