// tools/embed_spirv.py writes the definitions from shaders/spv/.
#include "vulkan/algorithms/shaders.h"

#include "shaders.inc"
