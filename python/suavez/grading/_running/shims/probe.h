/* Headers come before a probe's macros, which must change only the student's calls. */
#ifdef __cplusplus
#include <bits/stdc++.h>
#else
#include <stdio.h>
#endif
