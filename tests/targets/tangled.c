// SPDX-License-Identifier: GPL-2.0
/* A few hundred bytes of symbol and of DWARF, each of which takes 2^n steps to follow blindly. */
#include "target.h"

/* f(A, B<A, A>, B<B<A, A>, B<A, A>>, ...): each type names the one before it twice. */
#define TWICE(number) "S0_IS" #number "_S" #number "_E"
#define SIX(a, b, c, d, e, f) TWICE(a) TWICE(b) TWICE(c) TWICE(d) TWICE(e) TWICE(f)
#define NAME                                                                               \
	"_Z1f1A1BIS_S_E" SIX(1, 2, 3, 4, 5, 6) SIX(7, 8, 9, A, B, C) SIX(D, E, F, G, H, I) \
		SIX(J, K, L, M, N, O) SIX(P, Q, R, S, T, U) SIX(V, W, X, Y, Z, 10)

/* One unit for all the code. In it are 100 nested blocks, whose siblings are their own children. */
__asm__(".pushsection .debug_abbrev\n"
	".byte 1, 0x11, 1, 0x11, 0x01, 0x12, 0x01, 0, 0\n" /* unit: low_pc, high_pc */
	".byte 2, 0x0b, 1, 0x01, 0x13, 0, 0, 0\n" /* block: sibling */
	".popsection\n"
	".pushsection .debug_info\n"
	"0: .long 2f - 0b - 4\n.short 4\n.long 0\n.byte 8\n"
	".byte 1\n.quad _init, _fini\n"
	".rept 100\n.byte 2\n.long 1f - 0b\n1:\n.endr\n"
	".fill 101\n2:\n"
	".popsection");

void rest(void) __asm__(NAME);

__attribute__((noinline)) void rest(void)
{
	ready();
}

int main(void)
{
	rest();
}
