# make          build build/flamelint
# make test     unit and command-line tests
# make lint     formatter and linters; TIDY=FILES narrows clang-tidy
# make sanitize the tests under AddressSanitizer and UndefinedBehaviorSanitizer
# make fuzz     libFuzzer over all readers for FUZZ_SECONDS; needs clang

VERSION := 0.1.0
BUILD ?= build
CFLAGS ?= -O2 -g
FUZZ_SECONDS ?= 60
PKG_CONFIG ?= pkg-config
LIBRARIES := jansson libprotobuf-c zlib libpcre2-8 libxxhash libarchive
LAYERS := base model formats rules analyzers gate report cmd

WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes $(if $(WERROR),-Werror)
# Expanded late, since `make deps` may install the libraries in this very run.
OUR_CPPFLAGS = -I. -isystem $(BUILD)/generated -D_XOPEN_SOURCE=700 -DFLAMELINT_VERSION='"$(VERSION)"' \
	$(shell $(PKG_CONFIG) --cflags $(LIBRARIES))
COMPILE = $(CC) -std=c11 $(OUR_CPPFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP
OUR_LDLIBS = $(shell $(PKG_CONFIG) --libs $(filter-out libxxhash,$(LIBRARIES))) -liberty -lm

SOURCES := $(wildcard $(LAYERS:=/*.c))
PROTOS := $(patsubst %.proto,$(BUILD)/generated/%.pb-c.c,$(wildcard formats/*.proto))
GENERATED := $(PROTOS) $(BUILD)/generated/packs.c
OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter-out cmd/main.c,$(SOURCES))) $(GENERATED:.c=.o)
TEST_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/support/*.c))
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/*/test_*.c))
C_FILES := $(wildcard $(LAYERS:=/*.[ch]) tests/*/*.[ch])
TIDY ?= $(filter %.c,$(C_FILES))
SANITIZERS := -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all

.PHONY: all test sanitize fuzz lint format clean
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/flamelint

$(BUILD)/flamelint: $(BUILD)/cmd/main.o $(BUILD)/libflamelint.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(OUR_LDLIBS) $(LDLIBS)

$(BUILD)/libflamelint.a: $(OBJECTS)
	@rm -f $@
	@$(AR) rcs $@ $^

$(BUILD)/%.o: %.c | $(PROTOS)
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(COMPILE) $(WARNINGS) -c -o $@ $<

$(BUILD)/generated/%.o: $(BUILD)/generated/%.c
	@$(COMPILE) -c -o $@ $<

$(BUILD)/generated/%.pb-c.c: %.proto
	@mkdir -p $(@D)
	protoc-c --c_out=$(BUILD)/generated $<

$(BUILD)/generated/packs.c: $(wildcard rules/*.json)
	@mkdir -p $(@D)
	tools/embed BUILT_IN_PACKS $^ >$@

$(UNIT_TESTS): %: %.o $(TEST_SUPPORT) $(BUILD)/libflamelint.a
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(OUR_LDLIBS) $(shell $(PKG_CONFIG) --libs cmocka) $(LDLIBS)

test: $(BUILD)/flamelint $(UNIT_TESTS)
	@status=0; for test in $(UNIT_TESTS); do $$test || status=1; done; exit $$status
	FLAMELINT=$(BUILD)/flamelint python3 -B -m unittest discover -s tests/cli

sanitize:
	$(MAKE) test BUILD=$(BUILD)/sanitize CFLAGS='-O1 -g $(SANITIZERS)'

$(BUILD)/fuzz_readers: $(BUILD)/tests/fuzz/fuzz_readers.o $(BUILD)/tests/support/exercise.o $(BUILD)/libflamelint.a
	$(CC) $(CFLAGS) -fsanitize=fuzzer $(LDFLAGS) -o $@ $^ $(OUR_LDLIBS) $(LDLIBS)

# The seeds are the readers' test inputs and testdata/small. What the fuzzer learns stays in corpus/ for its next run.
fuzz: $(filter $(BUILD)/tests/formats/%,$(UNIT_TESTS))
	$(MAKE) $(BUILD)/fuzz/fuzz_readers BUILD=$(BUILD)/fuzz CC=clang CFLAGS='-O1 -g -fsanitize=fuzzer-no-link $(SANITIZERS)'
	@mkdir -p $(BUILD)/fuzz/seeds $(BUILD)/fuzz/corpus
	@for test in $^; do FUZZ_SEEDS=$(BUILD)/fuzz/seeds $$test >/dev/null 2>&1 || echo "$$test fails"; done
	$(BUILD)/fuzz/fuzz_readers -max_total_time=$(FUZZ_SECONDS) -max_len=16384 -timeout=20 -artifact_prefix=$(BUILD)/fuzz/ \
		$(BUILD)/fuzz/corpus $(BUILD)/fuzz/seeds testdata/small

lint: $(PROTOS)
	clang-format --dry-run -Werror $(C_FILES)
	clang-tidy --quiet $(TIDY) -- -std=c11 $(OUR_CPPFLAGS)

format:
	clang-format -i $(C_FILES)

clean:
	rm -rf $(BUILD)

-include $(wildcard $(BUILD)/*/*.d $(BUILD)/tests/*/*.d)
