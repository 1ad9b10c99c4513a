/* Makes every locale exist, and be the plain one. Under a Brazilian one, scanf would refuse 2.5 and
   printf would write 2,5, but only on a machine that has it. C++'s header undefines the macro. */
#ifndef SUAVEZ_PLAIN_LOCALE
#define SUAVEZ_PLAIN_LOCALE
static inline const char *suavez_plain_locale(int category, const char *name) {
    if (!name || (name[0] == 'C' && !name[1])) return name;
    return (setlocale)(category, "C.UTF-8") ? "C.UTF-8" : "C";
}
#endif
#undef setlocale
#define setlocale(category, name) setlocale(category, suavez_plain_locale(category, name))
