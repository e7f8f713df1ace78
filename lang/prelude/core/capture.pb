/* Captures packets, for D's pcap() and bpftrace's skboutput(). */

enum { CAPTURE_ETHERNET = 1, CAPTURE_RAW_IP = 12, CAPTURED_BYTES_MAX = 2048 };

/* Dumps a packet from the header that `link` names, up to the end of its linear part. */
void dump_packet(struct sk_buff *packet, int link)
{
	unsigned char *start = link == CAPTURE_RAW_IP ? packet->head + packet->network_header :
			       link == CAPTURE_ETHERNET && packet->mac_header != 0xffff ?
			       packet->head + packet->mac_header : packet->data;

	tracemem(start, CAPTURED_BYTES_MAX, packet->head + packet->tail - start);
}

/* How many bytes lie between `offset` and `length`; 0 if `offset` is past the end. */

unsigned bytes_after(unsigned long length, unsigned long offset) { return length > offset ? length - offset : 0; }

unsigned linear_bytes_after(struct sk_buff *packet, unsigned long length, unsigned long offset)
{
	return bytes_after(smaller_of(length, packet->len - packet->data_len), offset);
}

unsigned long packet_data_at(struct sk_buff *packet, unsigned long offset) { return (long)packet->data + offset; }
