pytest_plugins = ["pytester", "tests.browser"]
