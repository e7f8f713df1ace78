Name:           vtrace
Version:        0.1.0
Release:        1%{?dist}
Summary:        Tracer that runs ProbeVue, DTrace and bpftrace scripts on BPF
# libiberty exists only as an archive, so its demanglers are linked in; see "vtrace --licenses".
License:        MIT AND LGPL-2.0-or-later AND GPL-2.0-or-later WITH GCC-exception-2.0
Source0:        %{name}-%{version}.tar.gz
ExclusiveArch:  x86_64 aarch64

BuildRequires:  binutils-devel
BuildRequires:  bison
BuildRequires:  flex
BuildRequires:  gcc
BuildRequires:  make
BuildRequires:  pkgconfig(libbpf) >= 1.1
BuildRequires:  pkgconfig(libdw)
BuildRequires:  pkgconfig(libelf)
BuildRequires:  pkgconfig(libffi)
BuildRequires:  pkgconfig(liblzma)
BuildRequires:  pkgconfig(libzstd)
BuildRequires:  pkgconfig(zlib)
BuildRequires:  zstd
%ifarch x86_64
BuildRequires:  zydis-devel >= 4
%endif
Recommends:     libpcap.so.1()(64bit)
Suggests:       bash-completion
Suggests:       libdebuginfod.so.1()(64bit)

%description
vtrace traces system calls, functions of the kernel and of programs,
tracepoints and static probes, and samples stacks. It compiles scripts to BPF
itself, with no compiler or kernel headers, and counts every event it loses.

It comes with tools for files, processes, CPU time, memory, disks and the
network, and needs a kernel with BTF and the BPF features of Linux 6.1.

%prep
%setup -q

%build
%configure --docdir=%{_docdir}/%{name}
%make_build

%install
%make_install

%files
%license LICENSE share/libiberty.txt
%{_bindir}/vtrace
%{_libexecdir}/%{name}/
%{_datadir}/%{name}/
%{_datadir}/bash-completion/
%{_datadir}/vim/
%{_docdir}/%{name}/
%{_mandir}/man1/vtrace.1*
%{_mandir}/man7/vtrace-*.7*
