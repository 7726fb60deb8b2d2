# `make install` and `make deb`.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
# Whoever builds a package maintains it. Debian's own tools read these two.
DEBFULLNAME ?= The cancelsim developers
DEBEMAIL ?= cancelsim@example.org
MAINTAINER ?= $(DEBFULLNAME) <$(DEBEMAIL)>

VERSION = $(shell sed -n 's/.*define CANCELSIM_VERSION "\(.*\)"/\1/p' include/cancelsim.h)
MANUAL := $(BUILD)/cancelsim.1

$(MANUAL): sim/packaging/manual.sh $(PROGRAM)
	$(call show,write) sh $^ > $@

# Outside the loader's own folders, a client finds the library by its run path.
RUN_PATH = $(if $(filter /usr,$(PREFIX)),, -Wl,-rpath,$${libdir})

.PHONY: install uninstall deb
install: all $(MANUAL)
	install -D $(PROGRAM) '$(DESTDIR)$(BINDIR)/cancelsim'
	install -Dm644 $(SHARED_LIBRARY) '$(DESTDIR)$(LIBDIR)/$(SONAME)'
	ln -sf $(SONAME) '$(DESTDIR)$(LIBDIR)/libcancelsim.so'
	install -Dm644 include/cancelsim.h '$(DESTDIR)$(INCLUDEDIR)/cancelsim.h'
	install -Dm644 /dev/null '$(DESTDIR)$(LIBDIR)/pkgconfig/cancelsim.pc'
	printf '%s\n' 'libdir=$(LIBDIR)' 'includedir=$(INCLUDEDIR)' '' 'Name: cancelsim' \
		'Description: Simulator of asyncio cancellation' 'Version: $(VERSION)' \
		'Cflags: -I$${includedir}' 'Libs: -L$${libdir} -lcancelsim$(RUN_PATH)' \
		> '$(DESTDIR)$(LIBDIR)/pkgconfig/cancelsim.pc'
	install -Dm644 $(MANUAL) '$(DESTDIR)$(DATADIR)/man/man1/cancelsim.1'
	install -Dm644 sim/packaging/completion.bash \
		'$(DESTDIR)$(DATADIR)/bash-completion/completions/cancelsim'
	install -Dm644 -t '$(DESTDIR)$(DATADIR)/cancelsim' sim/frontend/json/scenario.schema.json
	install -Dm644 -t '$(DESTDIR)$(DATADIR)/cancelsim/traces' traces/*.sql
	for folder in scenarios/*/; do \
		install -Dm644 -t '$(DESTDIR)$(DATADIR)/cancelsim/'$$folder $$folder* || exit; \
	done
	install -Dm644 -t '$(DESTDIR)$(DATADIR)/doc/cancelsim' docs/*

uninstall:
	rm -f '$(DESTDIR)$(BINDIR)/cancelsim' '$(DESTDIR)$(INCLUDEDIR)/cancelsim.h' \
		'$(DESTDIR)$(LIBDIR)/$(SONAME)' '$(DESTDIR)$(LIBDIR)/libcancelsim.so' \
		'$(DESTDIR)$(LIBDIR)/pkgconfig/cancelsim.pc' '$(DESTDIR)$(DATADIR)/man/man1/cancelsim.1' \
		'$(DESTDIR)$(DATADIR)/bash-completion/completions/cancelsim'
	rm -rf '$(DESTDIR)$(DATADIR)/cancelsim' '$(DESTDIR)$(DATADIR)/doc/cancelsim'

DEB_FOLDER ?= $(BUILD)
deb:
	$(call provide,build deb)
	rm -rf $(DEB_FOLDER)/deb
	@$(MAKE) --silent $(JOBS) install DESTDIR=$(DEB_FOLDER)/deb/root PREFIX=/usr \
		LIBDIR=/usr/lib/$$(dpkg-architecture --query DEB_HOST_MULTIARCH)
	sh sim/packaging/deb.sh $(DEB_FOLDER)/deb $(VERSION) '$(MAINTAINER)'

# The tests install these.
test-install test-all: all $(MANUAL)
