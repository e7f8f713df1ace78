# Shared by the scripts in this folder.
# shellcheck disable=SC2034 # those scripts use the variables

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
BUILD_DIR=$(realpath -m "${BUILD_DIR:-$ROOT/build}")
export BUILD_DIR

# Where Debian 12 and 13 name a package differently, A|B takes the one that apt knows.
BUILD_PACKAGES=(autoconf automake bison flex gcc libbpf-dev libelf-dev libdw-dev libffi-dev
	libiberty-dev liblzma-dev libzstd-dev zlib1g-dev libc6-dev make pkgconf zstd)
LINT_PACKAGES=(libcmocka-dev)
# Elsewhere scripts/lint fetches these from Debian 12.
if grep -qsx VERSION_CODENAME=bookworm /etc/os-release; then
	LINT_PACKAGES+=(clang-format clang-tidy shellcheck)
fi
WORKLOAD_PACKAGES=(clang g++ golang-go 'libunwind-14|libunwind-19' lld systemtap-sdt-dev)
if [[ $HOSTTYPE == x86_64 ]]; then
	BUILD_PACKAGES+=(libzydis-dev)
	WORKLOAD_PACKAGES+=(g++-multilib gcc-multilib)
else
	WORKLOAD_PACKAGES+=(g++-arm-linux-gnueabihf gcc-arm-linux-gnueabihf)
fi
TEST_PACKAGES=("${WORKLOAD_PACKAGES[@]}" bats binutils chromium cpp libcmocka-dev libpcap0.8
	linux-perf memcached 'postgresql-15|postgresql-17' procps strace)
# For test programs that use other toolchains, or separate debug files.
TEST_PACKAGES+=(debuginfod dwz libc6-dbg llvm musl-tools xz-utils)
# Programs to trace.
TEST_PACKAGES+=(nodejs 'openjdk-17-jdk-headless|openjdk-21-jdk-headless' openssl
	python3 redis-tools wget)
# For the tests of what is in share/.
TEST_PACKAGES+=(bash-completion man-db vim)
# Allocators for the memory tools.
TEST_PACKAGES+=(libjemalloc2 'libmimalloc2.0|libmimalloc3' libtcmalloc-minimal4)
# Readers of the output formats; scripts/unpack has the others.
TEST_PACKAGES+=(curl jq)
DIST_PACKAGES=(build-essential debhelper git lintian patch)
SYSTEMS_PACKAGES=(cpio debootstrap git rpm)
GUEST_PACKAGES=(bats btrfs-progs busybox-static cpio iproute2 libpcap0.8 libssl3 qemu-system-arm
	qemu-system-x86 xz-utils)

die() {
	echo "${0##*/}: $*" >&2
	exit 1
}

as_root() {
	if ((EUID == 0)); then
		"$@"
	else
		sudo -- "$@"
	fi
}

# One unreachable source fails the update, though the packages we want may be in another.
update_package_lists() {
	as_root apt-get update -qq || echo "Going on with the package lists at hand." >&2
}

# Prints the id of this distribution, then those of the ones that it is like.
distribution_ids() {
	sed -nE "s/^ID(_LIKE)?=[\"']?([^\"']*).*/\2/p" /etc/os-release 2>/dev/null | xargs
}

is_debian() {
	[[ " $(distribution_ids) " =~ \ (debian|ubuntu)\  ]]
}

# Installs those of the named Debian packages that are missing.
need_packages() {
	local missing

	if ! is_debian; then
		echo "This is not Debian; assuming that the equivalents of these are installed: $*" >&2
		return
	fi
	mapfile -t missing < <(missing_packages "$@")
	((${#missing[@]} > 0)) || return 0

	echo "Installing missing packages: ${missing[*]}" >&2
	update_package_lists
	as_root env DEBIAN_FRONTEND=noninteractive apt-get satisfy -qq --no-install-recommends \
		-o DPkg::Lock::Timeout=300 "${missing[@]}" >/dev/null
}

# A package also counts as installed if an installed one provides it, as libssl3t64 does libssl3.
missing_packages() {
	dpkg-query -W -f '${db:Status-Status} ${Package} ${Provides}\n' | awk -v wanted="$*" '
		$1 == "installed" { gsub(/,/, ""); for (i = 2; i <= NF; i++) installed[$i] = 1 }
		END {
			for (i = split(wanted, packages, " "); i > 0; i--) {
				found = 0
				for (j = split(packages[i], names, "|"); j > 0; j--)
					found = found || names[j] in installed
				if (!found)
					print packages[i]
			}
		}' | sort -u
}
