package main

import (
	"context"
	"net/http"
	"os/signal"
	"syscall"
	"time"
)

func main() {
	server := &http.Server{Addr: ":8080"}
	stopping, _ := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if stopping.Err() != nil {
			w.Header().Set("Connection", "close")
		}
		handler.ServeHTTP(w, r)
	})
	go server.ListenAndServe()
	<-stopping.Done()
	time.Sleep(6 * time.Second)
	server.Shutdown(context.Background())
}
