/* C++14 dropped the declaration; the C library still has the function. */
extern "C" char *gets(char *);
