AM_CPPFLAGS = -include config.h -I$(srcdir)/src -I$(builddir)/src -DSYSCONFDIR='"$(sysconfdir)"' \
	-DDOCDIR='"$(docdir)"' $(DEPS_CFLAGS)
AM_CFLAGS = $(RJ_CFLAGS)
AM_LDFLAGS = $(RJ_LDFLAGS)
ARFLAGS = cr

noinst_LIBRARIES =
check_PROGRAMS =
TESTS = $(check_PROGRAMS)
EXTRA_DIST = README conf contrib docs $(EMBEDDED)
# By name, since users put secrets beside these files.
EXTRA_DIST += .dockerignore deploy/.gitignore $(DEPLOY_FILES)
DEPLOY_FILES = deploy/caddy deploy/nginx deploy/prometheus deploy/systemd \
	deploy/docker/Dockerfile deploy/docker/compose.yaml deploy/kubernetes/base/rj-router.conf \
	deploy/kubernetes/base/kustomization.yaml deploy/kubernetes/base/namespace.yaml \
	deploy/kubernetes/base/deployment.yaml deploy/kubernetes/base/volume.yaml \
	deploy/kubernetes/base/service.yaml deploy/kubernetes/base/ingress.yaml \
	deploy/kubernetes/base/http-route.yaml \
	deploy/kubernetes/base/network-policy.yaml deploy/kubernetes/replicas/rj-router.conf \
	deploy/kubernetes/replicas/kustomization.yaml deploy/kubernetes/replicas/deployment.yaml \
	deploy/kubernetes/replicas/no-volume.yaml deploy/kubernetes/replicas/disruption-budget.yaml

# The manual and the sample configurations keep their places beside the README, which links to them.
dist_doc_DATA = README.md NEWS
LIST_MANUAL = cd $(srcdir) && find conf contrib $(DEPLOY_FILES) docs -type f ! -name '.*' ! -name '*~' ! -name '*.inc' \
	! -name '*.pem' ! -name '*.secret'
install-data-local:
	for file in $$($(LIST_MANUAL)); do \
	    $(MKDIR_P) "$(DESTDIR)$(docdir)/$${file%/*}" && \
	    $(INSTALL_DATA) "$(srcdir)/$$file" "$(DESTDIR)$(docdir)/$$file" || exit; \
	done
uninstall-local:
	for file in $$($(LIST_MANUAL)); do rm -f "$(DESTDIR)$(docdir)/$$file"; done

# A build in the source tree leaves NAME.inc beside each embedded file.
dist-hook:
	find $(distdir) -name '*.inc' -exec rm -f {} +

# The package is built from the release tarball, so that nothing is written beside or into the source tree.
EXTRA_DIST += debian
deb: dist
	rm -rf deb && mkdir deb && tar -xzf $(distdir).tar.gz -C deb
	cd deb/$(distdir) && env -u MAKEFLAGS -u MFLAGS -u MAKELEVEL dpkg-buildpackage --build=binary --no-sign
	rm -rf deb/$(distdir)
	@ls $(abs_builddir)/deb/$(PACKAGE)_*.deb
.PHONY: deb

# A file listed in EMBEDDED becomes FILE.inc: its bytes and a closing NUL, as an array's initialiser.
EMBEDDED =
BUILT_SOURCES = $(EMBEDDED:=.inc)
CLEANFILES = $(BUILT_SOURCES)
AS_INITIALISER = { od -An -v -to1 | sed "s/ \([0-7]*\)/'\\\\\1',/g" && echo 0; }
EMBED = $(AM_V_GEN)$(MKDIR_P) $(@D) && cat $^ | $(AS_INITIALISER) >$@.new && mv $@.new $@
%.inc: %
	$(EMBED)

# Each layer is a library. The higher stands first, as the linker needs it.
LAYERS = src/libdaemon.a src/libmcp.a src/libdashboard.a src/libapi.a src/libsimulate.a src/librecovery.a \
	src/liboutbox.a src/libengine.a src/libgithub.a src/libstore.a src/libsettings.a src/librouting.a src/libevent.a src/libpost.a src/libnet.a src/libbase.a
LIBS += $(DEPS_LIBS) -lm

include src/base/files.am
include src/net/files.am
include src/post/files.am
include src/event/files.am
include src/routing/files.am
include src/config/files.am
include src/store/files.am
include src/github/files.am
include src/engine/files.am
include src/outbox/files.am
include src/recovery/files.am
include src/simulate/files.am
include src/api/files.am
include src/dashboard/files.am
include src/mcp/files.am
include src/daemon/files.am
include src/cli/files.am
include src/manual/files.am
include tests/unit/files.am
include tests/fuzz/files.am
include tests/files.am
