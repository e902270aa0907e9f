/* SPDX-License-Identifier: GPL-2.0 */
/* A command that vmview holds under ptrace, with names for what it has mapped just now. */
#ifndef CMD_SCENE_H
#define CMD_SCENE_H

#include "model/location.h"
#include "model/x86_instruction.h"
#include "source/target.h"

struct scene {
	struct target *target; /* through /proc: one's own child needs no root and no module */
	struct space *space;
	struct unwinder *unwinder;
};

struct scene *scene_open(pid_t tid, GError **error);
void scene_free(struct scene *scene);
DEFINE_CLEANUP(scene)

/* Up to 8 bytes, as a number. False if they are not in RAM. */
bool scene_read(const struct scene *scene, uint64_t address, unsigned int size, uint64_t *value);
bool scene_disassemble(const struct scene *scene, uint64_t address,
		       struct instruction *instruction);
struct location scene_locate(const struct scene *scene, uint64_t address);
/* As place_words(), but interned. */
const char *scene_words(const struct scene *scene, uint64_t address);

#endif
