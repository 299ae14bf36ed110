export default function answer(request, response) {
  setTimeout(() => response.send("ok\n"), request.query.speed === "slow" ? 3000 : 0);
}
