/* Packets that the kernel drops. */

/*
 * The name of a drop reason. A subsystem's private reason is not in the kernel's enum, and is given
 * as a number.
 */
String name_of_drop_reason(unsigned reason)
{
	String name[47];

	if (reason < sizeof(__drop_reason_names) / sizeof(__drop_reason_names[0]))
		name = __drop_reason_names[reason];
	if (!name[0])
		name = digits_of(reason, 10);
	return name;
}
