package main

import (
	"fmt"
	"net/http"
	"time"
)

var handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/slow" {
		time.Sleep(3 * time.Second)
	}
	fmt.Fprintln(w, "ok")
})
