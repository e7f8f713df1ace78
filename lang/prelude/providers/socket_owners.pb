/* The process that made or accepted each socket, which the kernel does not record. */

unsigned inode_of_socket(struct sock *socket)
{
	return socket->sk_socket ? ((struct socket_alloc *)socket->sk_socket)->vfs_inode.i_ino : 0;
}

/*
 * The value to store in socket_owners, which is keyed by the socket's address. No tracepoint tells when a UDP
 * socket is freed, so the inode is stored with the process id, to detect reuse of the address.
 */
unsigned long ownership_of(struct sock *socket) { return (unsigned long)inode_of_socket(socket) << 32 | process_id(); }

@@syscall:*:socket:exit, @@syscall:*:accept:exit, @@syscall:*:accept4:exit
{
	__auto struct sock *socket = internet_socket(__status);

	if (socket)
		socket_owners[(long)socket] = ownership_of(socket);
}

@@tracepoint:io_uring:io_uring_complete
when (uring_opcode() == URING_SOCKET || uring_opcode() == URING_ACCEPT)
{
	__auto struct sock *socket = file_internet_socket(uring_request_file());

	if (socket)
		socket_owners[(long)socket] = ownership_of(socket);
}

/* Finds the owners of sockets that predate tracing. If processes share one, the lowest id is taken. */
@@eachthread:*:begin
when (__task == __task->group_leader)
{
	for (long fd = highest_descriptor(); fd >= 0; fd--) {
		__auto struct sock *socket = internet_socket(fd);

		if (socket && !exists(socket_owners, (long)socket))
			socket_owners[(long)socket] = ownership_of(socket);
	}
}

@@tracepoint:*:tcp_destroy_sock
{
	delete(socket_owners, (long)__arg1);
	/*
	 * This assignment exists only so that the clause is compiled whenever a script reads socket_owners.
	 */
	if (0)
		socket_owners[0] = 0;
}

/* The sockets whose owners are looked up for a socket: itself, and the listener that it may have come from. */
struct owner_search {
	struct sock *socket, *listener;
	unsigned socket_inode, listener_inode;
};

unsigned inode_if_full(struct sock *socket) { return is_full_socket(socket) ? inode_of_socket(socket) : 0; }

/* These two are called with __call(), since the clauses on a packet form one program and may use many owners. */
void find_socket_inode(struct owner_search search) { search.socket_inode = inode_if_full(search.socket); }

void find_socket_listener(struct owner_search search)
{
	struct sock_common *common = (struct sock_common *)search.socket;

	if (!is_tcp_socket(search.socket))
		return;
	search.listener = find_listener(flow_of_socket(common, uses_ip4(common)));
	search.listener_inode = inode_if_full(search.listener);
}

int recorded_owner(struct sock *socket, unsigned inode)
{
	int never = 0;

	if (never)
		socket_owners[0] = 0UL; /* declares the array */

	unsigned long owner = socket_owners[(long)socket];

	return !inode || inode == owner >> 32 ? owner : 0;
}

/* 0 if it is not known. Until a connection is accepted, it belongs to the owner of its listener. */
int owner_of_socket(struct sock *socket)
{
	struct owner_search search;

	search.socket = socket;
	__call(find_socket_inode(search));

	int process = recorded_owner(socket, search.socket_inode);

	if (process)
		return process;
	__call(find_socket_listener(search));
	return recorded_owner(search.listener, search.listener_inode);
}
