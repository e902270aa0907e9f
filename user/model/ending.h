/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MODEL_ENDING_H
#define MODEL_ENDING_H

/* "exited with status 3" or "was killed by SIGSEGV", for a status from wait(). Free it. */
char *ending_describe(int status);

#endif
