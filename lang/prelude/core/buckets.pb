/* These return the label of the histogram bucket for a value; see struct histogram_shape. */

long power_bucket(long value)
{
	long sign = value >> 63;
	unsigned long bits = (value ^ sign) - sign;

	/* LONG_MIN has no positive counterpart, so treat it as -LONG_MAX. */
	bits -= bits >> 63;
	bits |= bits >> 1;
	bits |= bits >> 2;
	bits |= bits >> 4;
	bits |= bits >> 8;
	bits |= bits >> 16;
	bits |= bits >> 32;
	return (bits - (bits >> 1) ^ sign) - sign;
}

/* Each power of two is divided into `parts` buckets. `parts` must be a power of two. */
long binary_bucket(long value, unsigned long parts)
{
	unsigned long bits = value;

	bits |= bits >> 1;
	bits |= bits >> 2;
	bits |= bits >> 4;
	bits |= bits >> 8;
	bits |= bits >> 16;
	bits |= bits >> 32;
	return value & ~((bits >> 1) / parts) | value >> 63;
}

long linear_bucket(long value, long low, long high, unsigned long step)
{
	return value < low ? low - 1 : value >= high ? high : value - (value - low) % step;
}

long log_linear_bucket(long value, unsigned long least, unsigned long limit, unsigned long steps,
		       unsigned long factor)
{
	unsigned long size = value < 0 ? -value : value;
	unsigned long label = size < least ? 0 : limit;

	if (size >= least && size < limit) {
		unsigned long power = least;

		while (size / factor >= power)
			power *= factor;

		unsigned long width = power * factor / steps;

		label = width ? size - size % width : size;
		if (label < power)
			label = power;
	}
	return value < 0 ? -label : label;
}
