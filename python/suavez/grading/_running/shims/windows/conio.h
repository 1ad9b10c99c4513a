/* Stand-ins for what Windows' compilers offer. The console's calls do nothing: a key is never
   taken from the input. */
#pragma once
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static inline int suavez_key(void) { return '\r'; }
static inline int suavez_nothing(void) { return 1; }

/* scanf_s takes a size after each %s, %c and %[, which scanf does not. This walks the format,
   keeps each conversion's address and drops the sizes. It reads `text`, or else `stream`. */
static inline int suavez_scan(FILE *stream, const char *text, const char *format, ...) {
    void *to[16] = {0};
    int count = 0;
    va_list arguments;
    va_start(arguments, format);
    for (const char *at = format; (at = strchr(at, '%')) && count < 16;) {
        int is_stored = *++at != '*';
        at += strspn(at, "*0123456789hlLjzt");
        char kind = *at;
        if (!kind) break;
        at++;
        if (kind == '[') {
            if (*at == '^') at++;
            at++; /* a set's first character may be `]` */
            at += strcspn(at, "]");
        }
        if (kind == '%' || !is_stored) continue;
        to[count++] = va_arg(arguments, void *);
        if (strchr("sc[", kind)) (void)va_arg(arguments, unsigned);
    }
    va_end(arguments);
#define SUAVEZ_FOUR(i) to[i], to[i + 1], to[i + 2], to[i + 3]
#define SUAVEZ_ALL SUAVEZ_FOUR(0), SUAVEZ_FOUR(4), SUAVEZ_FOUR(8), SUAVEZ_FOUR(12)
    return text ? sscanf(text, format, SUAVEZ_ALL) : fscanf(stream, format, SUAVEZ_ALL);
}

static inline char *suavez_gets(char *line, size_t size) {
    if (!fgets(line, size, stdin)) return NULL;
    size_t length = strcspn(line, "\n");
    if (!line[length]) {
        int next = getchar(); /* the line filled the buffer exactly, or goes on */
        if (next != '\n') ungetc(next, stdin);
    }
    line[length] = '\0';
    return line;
}

#define SUAVEZ_FIRST(first, ...) first
#define SUAVEZ_LAST(a, b, c, ...) c
#define getch suavez_key
#define _getch suavez_key
#define getche suavez_key
#define _getche suavez_key
#define clrscr() suavez_nothing()
#define textcolor(...) suavez_nothing()
#define printf_s printf
#define scanf_s(...) suavez_scan(stdin, NULL, __VA_ARGS__)
#define fscanf_s(stream, ...) suavez_scan(stream, NULL, __VA_ARGS__)
#define sscanf_s(text, ...) suavez_scan(NULL, text, __VA_ARGS__)
/* In C++ the size may be left out of these three. */
#define gets_s(line, ...) suavez_gets(line, SUAVEZ_FIRST(__VA_OPT__(__VA_ARGS__,) sizeof(line), 0))
#define strcpy_s(to, ...) (strcpy(to, SUAVEZ_LAST(0, __VA_ARGS__, __VA_ARGS__, 0)), 0)
#define strcat_s(to, ...) (strcat(to, SUAVEZ_LAST(0, __VA_ARGS__, __VA_ARGS__, 0)), 0)
#define strtok_s strtok_r
#define stricmp strcasecmp
#define _stricmp strcasecmp
#define strcmpi strcasecmp
