// Only a 2xx is a success. A script that sets its own callback is loaded later, so its callback wins.
import http from "k6/http";

http.setResponseCallback(http.expectedStatuses({ min: 200, max: 299 }));
