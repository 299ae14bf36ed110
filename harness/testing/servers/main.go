// A Go server that on SIGTERM calls Shutdown, or with the argument "return" returns from main.
package main

import (
	"context"
	"net/http"
	"os"
	"os/signal"
	"syscall"
)

func main() {
	answer := func(response http.ResponseWriter, _ *http.Request) { response.Write([]byte("ok\n")) }
	server := &http.Server{Addr: ":8080", Handler: http.HandlerFunc(answer)}
	told := make(chan os.Signal, 1)
	signal.Notify(told, syscall.SIGTERM)
	go server.ListenAndServe()
	<-told
	if len(os.Args) < 2 || os.Args[1] != "return" {
		server.Shutdown(context.Background())
	}
}
