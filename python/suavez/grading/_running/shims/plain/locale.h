#include_next <locale.h>
#include "plain_locale.h"
