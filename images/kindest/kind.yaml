# kindest/node needs nothing beyond ../kind.yaml.
{}
