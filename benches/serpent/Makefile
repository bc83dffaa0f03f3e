# Builds the benchmark beside a generated library: make -f benches/serpent/Makefile LIBRARY=out && out/peers

LIBRARY ?= out
HERE := $(dir $(lastword $(MAKEFILE_LIST)))
PEERS = botan-2 libcrypto++ libgcrypt nettle

$(LIBRARY)/peers: $(HERE)peers.cpp $(LIBRARY)/libserpent.a
	$(CXX) -O2 -std=c++17 -Wall -Wextra -I$(LIBRARY) $(shell pkg-config --cflags $(PEERS)) $^ $(shell pkg-config --libs $(PEERS)) -o $@

$(LIBRARY)/libserpent.a: $(LIBRARY)/serpent.h
	$(MAKE) -C $(LIBRARY)
