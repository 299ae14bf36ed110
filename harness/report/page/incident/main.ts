/** The script of a diagnosis's `report.html`. Everything except the timelines can be read without it. */
import { mountPage } from "../mounting.js";
import { mountFigure } from "./figure.js";

mountPage(mountFigure);
