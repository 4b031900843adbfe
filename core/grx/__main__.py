from pkgutil import resolve_name

resolve_name("grx_cli.app:main")()
