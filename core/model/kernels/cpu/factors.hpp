#pragma once

#include "core/model/kernels/cpu/instructions.hpp"
#include "core/model/kernels/cpu/scratch.hpp"

// The layouts in which oneDNN's kernel reads its factors. Their unit is a 32-bit word. With `in_pairs`, a word holds
// two bfloat16 values that follow each other along the inner dimension, and otherwise one value as float32.
namespace eigenscope::model::cpu {

/// Gives `words` a row for each row of the factor.
void lay_out_left(Instructions instructions, const MatrixView& factor, bool in_pairs, Scratch& words);

/// Gives `words` a column for each column of the factor.
void lay_out_right(Instructions instructions, const MatrixView& factor, bool in_pairs, Scratch& words);

} // namespace eigenscope::model::cpu
