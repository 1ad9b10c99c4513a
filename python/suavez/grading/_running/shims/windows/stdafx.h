/* Visual Studio puts these in every new project. */
#include <stdlib.h>
