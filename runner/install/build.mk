PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/.*FRAMEGATE_VERSION "\(.*\)"/\1/p' core/base/base.h)
TARGET = $(DESTDIR)$(PREFIX)
ZSH_FOLDER ?= site-functions
FILL_IN = sed -e 's|@PREFIX@|$(PREFIX)|' -e 's|@VERSION@|$(VERSION)|'

# Everything is written by install(1), whose modes depend neither on the umask nor on the source's.
install_filled_in = $(FILL_IN) $(1) | install -D -m 644 /dev/stdin "$(2)/$(notdir $(1))"
install_folder = (cd $(1) && find $(2) -type f) | xargs -I {} install -D -m 644 $(1)/{} "$(3)/{}"

.PHONY: install dist deb

build/libframegate.a: probe/framegate.c probe/framegate.h
	@mkdir -p build/obj/probe
	@echo "ar   $@"
	@$(CC) $(LANGUAGE) $(CPPFLAGS) $(CFLAGS) -fPIC -c $< -o build/obj/probe/library.o
	@$(AR) rcs $@ build/obj/probe/library.o

all: build/libframegate.a

install: all
	@echo "install $(TARGET)"
	@install -D -t "$(TARGET)/bin" build/framegate build/framegate-collector
	@install -D -m 644 -t "$(TARGET)/lib/framegate" build/libframegate.so build/libframegate-*.so
	@install -D -m 644 -t "$(TARGET)/lib" build/libframegate.a
	@install -D -m 644 -t "$(TARGET)/lib/cmake/framegate" runner/install/framegate-config.cmake
	@install -D -m 644 -t "$(TARGET)/include/framegate" probe/framegate.h
	@install -D -m 644 -t "$(TARGET)/include/framegate/adapters" probe/adapters/*.h
	@install -D -m 644 -t "$(TARGET)/share/framegate" probe/framegate.[ch] probe/CMakeLists.txt
	@$(call install_folder,probe,adapters,$(TARGET)/share/framegate)
	@$(call install_folder,probe,compat,$(TARGET)/share/framegate)
	@install -D -m 644 -t "$(TARGET)/lib/framegate/pkgconfig" runner/install/tracy.pc runner/install/remotery.pc
	@install -D -m 644 -t "$(TARGET)/share/doc/framegate" README.md CHANGELOG.md LICENSE
	@$(call install_folder,.,docs,$(TARGET)/share/doc/framegate)
	@install -D -m 644 runner/install/completion.bash "$(TARGET)/share/bash-completion/completions/framegate"
	@install -D -m 644 runner/install/completion.zsh "$(TARGET)/share/zsh/$(ZSH_FOLDER)/_framegate"
	@install -D -m 644 runner/install/completion.fish "$(TARGET)/share/fish/vendor_completions.d/framegate.fish"
	@install -D -m 644 collector/deploy/sysusers.conf "$(TARGET)/lib/sysusers.d/framegate.conf"
	@$(call install_filled_in,runner/install/framegate.pc,$(TARGET)/lib/pkgconfig)
	@$(call install_filled_in,collector/deploy/framegate-collector.service,$(TARGET)/lib/systemd/system)
	@runner/install/man.sh "$(TARGET)/share/man/man1" $(VERSION)

dist:
	@mkdir -p build
	git archive --prefix=framegate-$(VERSION)/ --output=build/framegate-$(VERSION).tar.gz HEAD

deb: all
	@runner/install/deb.sh $(VERSION)
