# Generated documents, installing, and packages. The Makefile includes this, and lists the targets.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
BASHDIR ?= $(DATADIR)/bash-completion/completions
ZSHDIR ?= $(DATADIR)/zsh/site-functions
FISHDIR ?= $(DATADIR)/fish/vendor_completions.d
INSTALL ?= install

DESCRIPTIONS := $(addprefix $(BUILD)/generated/flamelint.,man bash zsh fish)
SKILL_FILES := $(patsubst packaging/%,%,$(shell find packaging -path 'packaging/skills/*' -type f))
ARCHIVE := $(BUILD)/flamelint-$(VERSION).tar.gz

.PHONY: docs install uninstall dist deb test-packaging

# Built with the rest, so that `sudo make install` only copies.
all: $(DESCRIPTIONS)

$(BUILD)/describe: $(patsubst %.c,$(BUILD)/%.o,$(wildcard packaging/describe/*.c)) $(BUILD)/libflamelint.a
	$(call step,LINK) $(LINK)

$(DESCRIPTIONS): $(BUILD)/generated/flamelint.%: $(BUILD)/describe
	$(call step,WRITE) $< $* >$@

docs: $(BUILD)/describe $(BUILD)/flamelint
	$(BUILD)/describe markdown >docs/command-line.md
	$(BUILD)/flamelint explain --output=markdown -o docs/analyzers.md

# Calls $1 with the mode, source and destination of each file that is installed.
define each_installed
$(call $1,755,$(BUILD)/flamelint,$(BINDIR)/flamelint)
$(call $1,644,$(BUILD)/generated/flamelint.man,$(MANDIR)/man1/flamelint.1)
$(call $1,644,$(BUILD)/generated/flamelint.bash,$(BASHDIR)/flamelint)
$(call $1,644,$(BUILD)/generated/flamelint.zsh,$(ZSHDIR)/_flamelint)
$(call $1,644,$(BUILD)/generated/flamelint.fish,$(FISHDIR)/flamelint.fish)
$(foreach file,$(SKILL_FILES),$(call $1,644,packaging/$(file),$(DATADIR)/flamelint/$(file))
)
endef
install_file = @to=$(call quote,$(DESTDIR)$3) && echo "INSTALL $$to" && \
	umask 022 && mkdir -p "$${to%/*}" && $(INSTALL) -m $1 $2 "$$to"
remove_file = rm -f $(call quote,$(DESTDIR)$3)

install: all
	$(call each_installed,install_file)

uninstall:
	$(call each_installed,remove_file)
	@ours=$(call quote,$(DESTDIR)$(DATADIR)/flamelint); [ ! -d "$$ours" ] || find "$$ours" -type d -empty -delete

dist:
	tools/make-dist $(ARCHIVE)

deb: dist | needs-deb
	tools/make-deb $(ARCHIVE) $(VERSION)

test-packaging: all | needs-test needs-shells
	@BUILD=$(BUILD) $(RUN_TESTS) $(wildcard tests/packaging/test_*.py)
