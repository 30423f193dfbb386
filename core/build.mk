CORE_SOURCES := $(call sources,core)
CORE_LIBRARIES := -ljansson -lzstd -lsodium -lm
