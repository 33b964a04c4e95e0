#include "a.h"
#ifdef X
#define FILE "a.h"
#include "missing.h"
#elif __has_include(<b.h>)
#define FILE <b.h>
#endif
#include FILE
#if N > 3
#include D
#endif
kernel void k(word w) {}
@#pragma once
#include "b.h"
typedef uint word;
@#ifndef B
#define B
#include "a.h"
#endif
@"b.h"
