/* What beginners take from it: the console's code page, colours and pauses. */
#pragma once
#include <stdlib.h>
#include "conio.h"

typedef unsigned UINT, DWORD;
typedef int HANDLE;
#define CP_UTF8 65001
#define STD_OUTPUT_HANDLE 0
#define GetStdHandle(...) suavez_nothing()
#define GetConsoleCP() suavez_nothing()
#define GetConsoleOutputCP() suavez_nothing()
#define SetConsoleCP(...) suavez_nothing()
#define SetConsoleOutputCP(...) suavez_nothing()
#define SetConsoleTextAttribute(...) suavez_nothing()
#define SetConsoleTitle(...) suavez_nothing()
#define Sleep(...) suavez_nothing()
