/* SPDX-License-Identifier: GPL-2.0 */
#ifndef VIEW_COW_H
#define VIEW_COW_H

#include "model/family.h"
#include "model/sharing.h"
#include "view/json.h"
#include "view/term.h"

/* A range of up to this many pages is listed page by page. */
#define COW_PAGES_LISTED_MAX 64

/* Either of `sharing` and `family` may be NULL. `first` is the space whose notes are shown. */
void cow_show(struct term *term, const struct space *first, const struct sharing *sharing,
	      const struct family *family, bool all);
void cow_json(struct json *json, const struct space *first, const struct sharing *sharing,
	      const struct family *family);

#endif
