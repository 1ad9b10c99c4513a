/* Linked into a program on Windows, as C or as C++, where that system's library would change the
   grade of a common habit. The linker's --wrap sends the program's calls here. */
#include <fcntl.h>
#include <io.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

int __real_main(int count, char **arguments, char **environment);
int __real_fflush(FILE *stream);
void __real_setbuf(FILE *stream, char *buffer);

/* These two would drop the input that has been read ahead, which is most often all of it. */
int __wrap_fflush(FILE *stream) { return stream == stdin ? 0 : __real_fflush(stream); }

void __wrap_setbuf(FILE *stream, char *buffer) {
    if (stream != stdin) __real_setbuf(stream, buffer);
}

/* "cls" and "pause" would add to the output. Elsewhere they fail, and at once. */
int __wrap_system(const char *command) { return command != NULL; }

int __wrap_main(int count, char **arguments, char **environment) {
    /* In text mode, a place in the input is not a count of its bytes. */
    _setmode(0, _O_BINARY);
    return __real_main(count, arguments, environment);
}

#ifdef __cplusplus
}
#endif
