#include "shorthand.h"
