// SPDX-License-Identifier: GPL-2.0
#include "lab.h"

int main(void)
{
	printf("faults = %ld\n", faults_so_far());
	checkpoint("in main");
}
