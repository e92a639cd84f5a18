eigenscope_library(form USES base data hub launch spec store study PUBLIC Qt6::Widgets)
