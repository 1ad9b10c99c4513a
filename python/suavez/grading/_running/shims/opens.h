/* Makes every file that the program opens its input or its output. */
#include "probe.h"

#define fopen(name, mode) (*(mode) == 'r' ? stdin : stdout)
#define freopen(name, mode, stream) (stream)

#ifdef __cplusplus
namespace std {
template <class Stream, bool is_output> struct suavez_file : Stream {
    template <class... Arguments> suavez_file(Arguments...) {
        Stream::open(is_output ? "/dev/stdout" : "/dev/stdin");
    }
    template <class... Arguments> void open(Arguments...) {}
};
}
#define ifstream suavez_file<std::basic_ifstream<char>, false>
#define ofstream suavez_file<std::basic_ofstream<char>, true>
#endif
