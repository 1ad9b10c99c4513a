/* Makes fflush(stdin) do what it does at a Windows console: drop the rest of the line. */
#include "probe.h"

static int suavez_fflush(FILE *stream) {
    if (stream != stdin) return fflush(stream);
    /* glibc's buffer tells whether the last character read was in the middle of a line. */
    if (stdin->_IO_read_ptr > stdin->_IO_read_base && stdin->_IO_read_ptr[-1] != '\n') {
        int letter;
        do letter = getchar(); while (letter != '\n' && letter != EOF);
    }
    return 0;
}
#define fflush(stream) suavez_fflush(stream)
#define setbuf(stream, buffer) suavez_fflush(stream)
