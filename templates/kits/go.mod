// This keeps the kit out of a Go module that has locklab in its node_modules.
module kits

go 1.21
