# Links E with the plugin. Run in the PROVER folder of a configured copy of E whose libraries are
# built, with termspace_e.c and termspace.h beside it.
include ../Makefile.vars

HOOKS = ProofStateInit HCBClauseEvaluate ClauseFree DerivationCompute fork
E_LIBRARIES = $(wildcard ../lib/*.a)

# Debian's plain libpicosat cannot give the unsatisfiable core that E asks for, and aborts.
eprover-termspace: eprover.o termspace_e.o
	$(LD) -o $@ $^ $(HOOKS:%=-Wl,--wrap=%) -Wl,--start-group $(E_LIBRARIES) -Wl,--end-group \
		$(LIBS:-lpicosat=-l:libpicosat-trace.a)

termspace_e.o: termspace.h
