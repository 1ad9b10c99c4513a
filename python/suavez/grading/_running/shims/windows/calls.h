/* Windows' calls that a student may also have written. A fix in languages.toml renames only those
   that the program lacks, so that its own never clash with these. */
#pragma once
#include <ctype.h>
#include <stdio.h>
#include <string.h>

static inline char *suavez_strrev(char *text) {
    for (char *left = text, *right = text + strlen(text); left + 1 < right; left++) {
        char letter = *--right;
        *right = *left;
        *left = letter;
    }
    return text;
}

static inline char *suavez_strupr(char *text) {
    for (char *at = text; *at; at++) *at = (char)toupper((unsigned char)*at);
    return text;
}

static inline char *suavez_strlwr(char *text) {
    for (char *at = text; *at; at++) *at = (char)tolower((unsigned char)*at);
    return text;
}

static inline char *suavez_strnset(char *text, int letter, size_t count) {
    return (char *)memset(text, letter, strnlen(text, count));
}

static inline char *suavez_strset(char *text, int letter) {
    return suavez_strnset(text, letter, strlen(text));
}

static inline char *suavez_ultoa(unsigned long number, char *text, int base) {
    char *end = text;
    do *end++ = "0123456789abcdefghijklmnopqrstuvwxyz"[number % base];
    while (number /= base);
    *end = '\0';
    return suavez_strrev(text);
}

/* Only base 10 has a sign. In the others a negative number shows its 32 bits. */
static inline char *suavez_ltoa(long number, char *text, int base) {
    if (base == 10) {
        sprintf(text, "%ld", number);
        return text;
    }
    return suavez_ultoa(number < 0 ? (unsigned)number : number, text, base);
}

static inline int suavez_fopen_s(FILE **file, const char *name, const char *mode) {
    *file = fopen(name, mode);
    return !*file;
}

static inline int suavez_kbhit(void) { return 1; }

#define suavez_itoa suavez_ltoa
#define suavez_strnicmp strncasecmp
#define suavez_strncmpi strncasecmp
#define suavez_sprintf_s snprintf
#define suavez_gotoxy(column, row) ((void)0)
