/** The images of the scenarios in `scenarios/servers`. */
import { LOCAL_REPOSITORY } from "../../cluster/images.js";

export interface ServerImage {
  /** The folder in `apps/servers` that has its Dockerfile and its sources. */
  source: "debian" | "go" | "express" | "next";
  debian: string[];
}

const ofDebian = (...debian: string[]): ServerImage => ({ source: "debian", debian });

export const SERVER_IMAGES: Record<string, ServerImage> = {
  apache: ofDebian("apache2-bin"),
  express: { source: "express", debian: ["nodejs"] },
  go: { source: "go", debian: [] },
  gunicorn: ofDebian("gunicorn"),
  haproxy: ofDebian("haproxy"),
  next: { source: "next", debian: ["nodejs"] },
  nginx: ofDebian("nginx"),
  "php-fpm": ofDebian("php8.4-fpm"),
  puma: ofDebian("puma"),
  tomcat: ofDebian("tomcat10-common", "openjdk-21-jre-headless"),
  uvicorn: ofDebian("uvicorn", "python3-fastapi"),
};

export const serverImageName = (server: string, tag = "1"): string => `${LOCAL_REPOSITORY}/servers/${server}:${tag}`;
