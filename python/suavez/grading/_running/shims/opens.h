/* Makes every file that the program opens its input or its output. */
#include "probe.h"

#define fopen(name, mode) (*(mode) == 'r' ? stdin : stdout)
#define freopen(name, mode, stream) (stream)

#ifdef __cplusplus
namespace std {
template <class Stream, int descriptor> struct suavez_file : Stream {
    template <class... Arguments> suavez_file(Arguments...) {
        Stream::open(descriptor ? "/dev/stdout" : "/dev/stdin");
    }
    template <class... Arguments> void open(Arguments...) {}
};
}
#define ifstream suavez_file<std::basic_ifstream<char>, 0>
#define ofstream suavez_file<std::basic_ofstream<char>, 1>
#endif
