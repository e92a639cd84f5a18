#include "core/spec/model_config.hpp"
