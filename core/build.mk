CORE_SOURCES := $(call sources,core)
CORE_LIBRARIES := -ljansson -lzstd -lsodium -lm

# The prerequisites of each of these are the files that it holds.
$(addprefix build/embedded/,migrations.c pages.c report.c): core/embed.sh
	@mkdir -p $(@D)
	@core/embed.sh embedded_$(basename $(@F)) $(sort $(filter-out %.sh,$^)) >$@
