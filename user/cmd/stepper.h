/* SPDX-License-Identifier: GPL-2.0 */
/* Moves one thread of a tracee on, and records what each move did. The others run freely. */
#ifndef CMD_STEPPER_H
#define CMD_STEPPER_H

#include "model/step.h"
#include "source/tracee.h"

enum stride {
	STRIDE_INTO, /* one instruction */
	STRIDE_OVER, /* the same, but a call runs until it returns */
	STRIDE_OUT, /* until the present function returns */
};

/* Steps the thread of the tracee's latest stop. Moments get their stack only if `draws_stack`. */
struct stepper *stepper_new(struct tracee *tracee, bool draws_stack, GError **error);
void stepper_free(struct stepper *stepper);
DEFINE_CLEANUP(stepper)

/* NULL once the thread has ended. */
const struct moment *stepper_now(const struct stepper *stepper);
/* Whether the move may read, write or wait, rather than only compute. */
bool stepper_may_act(const struct stepper *stepper, enum stride stride);
/* Fails with ENOENT, having done nothing, if there is no caller to go out to. */
struct step *stepper_advance(struct stepper *stepper, enum stride stride, GError **error);

#endif
