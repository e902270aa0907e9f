// SPDX-License-Identifier: GPL-2.0
/* Frames whose symbols are mangled. */
#include "target.h"

namespace shapes
{
template <typename Number> struct Square {
	Number side;

	void wait(const Number &scale) const
	{
		const Number area = side * side * scale;

		fact_number("area", area);
		ready();
	}
};
} // namespace shapes

int main()
{
	const shapes::Square<int> square = { 3 };

	[&square](int scale) { square.wait(scale); }(2);
}
