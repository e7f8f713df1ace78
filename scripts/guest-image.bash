# Makes the files of a guest, in $image. $system is the root that programs are taken from, $built
# the folder of the build, and $kernel an unpacked kernel package.
# shellcheck disable=SC2034,SC2154 # variables are shared with scripts/guest

# What tests can load with modprobe. Dependencies come along.
MODULES=(brd kyber-iosched loop null_blk overlay pktgen raid0 sd_mod veth
	8021q bonding bridge ipvlan macvlan vrf xfrm_user btrfs xfs)
# The same programs as on the host, so that a test means the same there. Busybox has the rest.
PROGRAMS=(awk bash basename busybox cat chmod cmp cp cut date dd diff dirname env find grep head
	ip ln ls mkdir mkfifo mktemp nsenter readlink realpath rm sed seq setpriv sh sleep sort stat
	stty tail taskset tee timeout tr uniq unshare wc btrfs)
# Opened with dlopen, so ldd does not list them: by glibc to end or cancel a thread, and by
# vtrace to compile a packet filter. Some of bpftrace's tools probe libssl.
LIBRARIES=(libgcc_s.so.1 libpcap.so.0.8 libssl.so.3 libstdc++.so.6)

# An arm64 guest takes all of those from these packages.
ARM64_PACKAGES=(bash btrfs-progs busybox-static coreutils dash diffutils findutils gawk grep iproute2
	libbpf1 libdw1 libcmocka0 libffi8 libpcap0.8 libssl3 libstdc++6 libunwind-14 libzydis4.0 memcached
	nginx python3 redis-server redis-tools sed strace util-linux)
# It also has real programs to trace, since there is no arm64 host to trace them on.
ARM64_PROGRAMS=(memcached nginx python3 python3.11 redis-cli redis-server strace)
ARM64_FOLDERS=(usr/lib/python3.11)

# Prints the paths of the named modules and of those they need, from an unpacked kernel package.
module_files() {
	local tree=$1 name file needs

	for name in "${@:2}"; do
		file=$(find -H "$tree" -name "$name.ko" -o -name "$name.ko.xz")
		[[ -n $file ]] || die "the kernel package has no module $name"
		echo "$file"
		read -ra needs < <(xz -dcf "$file" | tr '\0' '\n' | sed -n 's/^depends=//p' | tr , ' ')
		module_files "$tree" "${needs[@]}"
	done
}

add_modules() {
	local release=("$kernel"/boot/vmlinuz-*) file name modules=("${MODULES[@]}")

	# The cloud kernels for arm64 lack this one.
	[[ $arch == arm64 ]] || modules+=(scsi_debug)
	# Only the cloud kernels have these built in.
	[[ ${release[0]} == *cloud* ]] || modules+=(crc32c_generic ext4)
	release=("${release[0]##*/vmlinuz-}")
	mkdir -p "$image/lib/modules/${release[0]}"
	module_files "$kernel" "${modules[@]}" | while read -r file; do
		name=${file##*/}
		xz -dcf "$file" >"$image/lib/modules/${release[0]}/${name%.xz}"
	done
	busybox depmod -b "$image" "${release[0]}"
}

add_project() {
	mkdir -p "$image/vtrace/build/tests"
	cp -r "$ROOT"/{examples,tests} "$image/vtrace"
	cp -P "$built"/{vtrace,bpftrace,dtrace,probevue} "$image/vtrace/build"
	ln -s ../examples "$image/vtrace/build/script-library"
	[[ ! -d $built/tests/workloads ]] ||
		cp -r "$built/tests/workloads" "$image/vtrace/build/tests"
	[[ $arch != arm64 || ! -d $built/tests/unit ]] || cp -r "$built/tests/unit" "$image/vtrace/build/tests"
	[[ ! -d $ROOT/../shared ]] || cp -rL --no-preserve=mode "$ROOT/../shared" "$image"
}

# The tools of Debian's bpftrace packages, by version. Their tests are skipped if they cannot be had.
add_bpftrace_tools() {
	local suite folder

	mkdir "$image/bpftrace-tools"
	for suite in stable unstable; do
		folder=$(flock "$ROOT/.cache" "$ROOT/scripts/unpack" "bpftrace-$suite") || continue
		folder+=/bpftrace-$suite.files
		cp -r "$folder/usr/sbin" "$image/bpftrace-tools/$(cut -d. -f1,2 "$folder/version")"
	done
}

# copy_programs NAME...
copy_programs() {
	local name file

	for name; do
		# Debian's alternatives are set up only by installing.
		for file in "$system"/{usr/bin,bin,usr/sbin,sbin}/"$name" "$system/usr/bin/g$name" ''; do
			[[ ! -x $file ]] || break
		done
		[[ -n $file ]] || die "found no program $name for the guest"
		cp -L "$file" "$image/usr/bin/$name"
	done
}

add_host_libraries() {
	local libraries=("${LIBRARIES[@]/#//usr/lib/$(gcc -print-multiarch)/}")

	cp -L --parents "${libraries[@]}" "$image"
	# ldd fails on scripts and static programs, which need nothing.
	{ find "$image"/{usr/bin,vtrace/build} -type f -executable \
		-exec ldd "${libraries[@]}" {} + || true; } 2>&1 |
		awk '/^\t/ && $(NF - 1) ~ /^\// { print $(NF - 1) }' | sort -u |
		xargs cp -L --parents -t "$image"
}

# Prints the names of the libraries that the ELF files among these are linked with.
needed_by() {
	{ readelf -d "$@" 2>/dev/null || true; } | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p' | sort -u
}

# copy_libraries FROM-FOLDER TO-FOLDER NAME...: those that are there, and all that they need.
copy_libraries() {
	local name copies=() needs

	mkdir -p "$2"
	for name in "${@:3}"; do
		[[ -e $1/$name && ! -e $2/$name ]] || continue
		cp -L "$1/$name" "$2"
		copies+=("$2/$name")
	done
	((${#copies[@]} > 0)) || return 0
	mapfile -t needs < <(needed_by "${copies[@]}")
	copy_libraries "$1" "$2" "${needs[@]}"
}

# ldd cannot run another processor's programs.
add_arm64_software() {
	local folder=usr/lib/aarch64-linux-gnu folder_32=usr/lib/arm-linux-gnueabihf files needs

	copy_programs "${ARM64_PROGRAMS[@]}"
	(cd "$system" && cp -r --parents "${ARM64_FOLDERS[@]}" "$image")
	mapfile -t files < <(find "$image"/{usr,vtrace/build} -type f \( -executable -o -name '*.so' \))
	mapfile -t needs < <(needed_by "${files[@]}")
	copy_libraries "$system/$folder" "$image/$folder" "${LIBRARIES[@]}" "${needs[@]}"
	copy_libraries "$("$ROOT/scripts/cross" --sysroot-32)/$folder_32" "$image/$folder_32" \
		libstdc++.so.6
	ln -s aarch64-linux-gnu/ld-linux-aarch64.so.1 arm-linux-gnueabihf/ld-linux-armhf.so.3 \
		"$image/usr/lib"
}

add_programs() {
	copy_programs "${PROGRAMS[@]}" mkfs.btrfs
	cp -rL --parents /usr/bin/bats /usr/{lib,libexec}/bats-core "$image"
	if [[ $arch == arm64 ]]; then
		add_arm64_software
	else
		add_host_libraries
	fi
}

make_image() {
	mkdir -p "$image"/{busybox,dev,etc,proc,root,sys,tmp,usr/{bin,lib,lib32,lib64}}
	ln -s usr/{bin,lib,lib32,lib64} "$image"
	printf '%s\n' root:x:0:0::/root:/bin/bash nobody:x:65534:65534::/:/bin/false \
		>"$image/etc/passwd"
	printf '%s\n' root:x:0: nogroup:x:65534: >"$image/etc/group"
	cp "$ROOT/tests/harness/init" "$image"
	echo -n "${*@Q}" >"$image/command"
	[[ -z ${GUEST_FILES-} ]] || cp -a "$GUEST_FILES" "$image/files"
	add_project
	add_bpftrace_tools
	add_programs
	add_modules
	(cd "$image" && find . | cpio --quiet -o -H newc -R 0:0) >"$scratch/initramfs"
}
