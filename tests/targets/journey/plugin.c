// SPDX-License-Identifier: GPL-2.0
void plugin_work(void);

void plugin_work(void)
{
}
